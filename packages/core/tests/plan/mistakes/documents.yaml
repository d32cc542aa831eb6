claims: []
---
claims: []
