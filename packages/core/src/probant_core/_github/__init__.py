"""Pull requests and GitHub Actions."""
