"""What the runners of claims, suites and agent checks share: the app session, and the services of one run."""
