start: "C:\dev\app.exe"
