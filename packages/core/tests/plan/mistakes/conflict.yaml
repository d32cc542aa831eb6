claims:
<<<<<<< HEAD
  - id: a
=======
  - id: b
>>>>>>> main
