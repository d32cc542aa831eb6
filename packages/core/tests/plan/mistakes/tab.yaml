claims:
	- id: a
