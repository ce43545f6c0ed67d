packages:
  - local: ../..
