repo:
  namespace: froom
  api: v2.0
