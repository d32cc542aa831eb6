```yaml
claims: []
```
