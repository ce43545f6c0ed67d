{{ config(materialized='view') }}
select * from read_csv('regions.csv')
