name: dayloom-demographics
version: 20270104-153632-43730c
module: ''
labels:
  trained_on: simulated
  format: '1'
options: {}
metadata: {}
context:
  framework_name: ''
  framework_versions: {}
  bentoml_version: 1.4.40
  python_version: 3.11.7
signatures: {}
api_version: v1
creation_time: '2027-01-04T15:36:33.869394+00:00'
