base: &b {a: 0o17, b: 1.10, c: ~, d: !!str 1}
more:
  <<: *b
  list: [*b, yes, "q"]
  text: |
    x
---
second: 1
