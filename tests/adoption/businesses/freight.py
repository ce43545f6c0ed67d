"""A haulier whose warehouse came from an ERP: CamelCase names, abbreviations, Y/N flags and month-end balances."""

from tests.adoption.businesses import Business, Question

MAY = "2025-05-01..2025-05-31"

FREIGHT = Business(
    tables={
        "DimCarrier": """
            select i as "CarrierKey", 'Carrier ' || i as "CarrierName", pick(['road', 'rail'], i, 1) as "Mode"
            from range(9) t(i)
        """,
        "FactShipment": """
            with sent as (select i, date '2025-01-01' + upto(180, i, 1) as d, 50 + upto(900, i, 2) as km
                from range(8000) t(i))
            select i as "ShipmentKey", strftime(d, '%Y%m%d')::int as "ShipDateKey", upto(9, i, 3) as "CarrierKey",
                upto(20, i, 4) as "DepotNbr", year(d) * 100 + month(d) as "FiscalPeriod", km as "DistanceKm",
                round(km * (1 + r(i, 5)), 2) as "FreightChargeAmt", round(5 + 900 * r(i, 6), 1) as "WeightKg",
                1 + upto(6, i, 7) as "TransitDays", case when r(i, 8) < 0.87 then 'Y' else 'N' end as "OnTimeInd",
                r(i, 9) < 0.02 as "HasDamageClaim", 10000 + upto(80000, i, 10) as "DestPostalCode",
                round(1.5 + dayofyear(d) / 900, 3) as "DieselUsd"
            from sent
        """,
        "FactReceivablesMonthEnd": """
            select last_day(date '2024-07-01' + to_months(m)) as "AsOfDate", c as "ClientNbr",
                round(5000 + 4000 * sin(m / 5 + c) + 100 * r(c * 20 + m, 1), 2) as "DueAmt",
                round(900 * r(c * 20 + m, 2), 2) as "CollectedAmt"
            from range(12) a(m), range(80) b(c)
        """,
    },
    questions=[
        Question(
            "shipments",
            "select CarrierName, count(*) from FactShipment join DimCarrier using (CarrierKey) "
            "where FiscalPeriod = 202505 group by 1",
            MAY,
            "carrier_name",
        ),
        Question(
            "on time rate", "select avg((OnTimeInd = 'Y')::int) from FactShipment where FiscalPeriod = 202505", MAY
        ),
        Question(
            "freight charge amount", "select DepotNbr, sum(FreightChargeAmt) from FactShipment group by 1", by="depot"
        ),
        Question("transit days", "select avg(TransitDays) from FactShipment"),
        Question("damage claim rate", "select avg(HasDamageClaim::int) from FactShipment"),
        Question(
            "due amount",
            "select sum(DueAmt) from FactReceivablesMonthEnd where AsOfDate = '2025-03-31'",
            "2025-01-01..2025-03-31",
        ),
        Question("collected amount", "select sum(CollectedAmt) from FactReceivablesMonthEnd"),
    ],
    metrics="""
        due_amount collected_amount active_clients shipments distance_km freight_charge_amount weight_kg
        average_transit_days on_time_shipments on_time_rate damage_claim_rate
    """,
)
