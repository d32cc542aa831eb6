base_url: http://localhost:3000
start: make serve
