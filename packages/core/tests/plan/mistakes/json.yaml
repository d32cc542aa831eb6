{
  "claims": [
    {"id": "a" "says": "b"}
  ]
}
