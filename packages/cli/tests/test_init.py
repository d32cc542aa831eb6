def test_a_first_run_needs_nothing_but_init(project):
    project.write("index.html", "<h1>Hello</h1>")
    done = project.cli("init")
    assert done.returncode == 0
    assert "created   .probant/plan.yaml\n" in done.stdout
    assert "App: static files" in done.stdout
    assert project.run().manifest.outcome == "passed"


def test_dir_starts_at_cwd(project):
    project.write("apps/web/README.md", "")
    assert project.cli("init", "web", "--cwd", "apps").returncode == 0
    assert (project.root / "apps/web/AGENTS.md").is_file()
    assert not (project.root / "AGENTS.md").exists()


def test_a_folder_that_is_not_there_is_a_usage_error(project):
    done = project.cli("init", "nowhere")
    assert done.returncode == 3
    assert done.stderr.startswith("There is no folder")
    assert not any(project.root.iterdir())
