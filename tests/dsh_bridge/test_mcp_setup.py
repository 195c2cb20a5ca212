import shlex
from pathlib import Path

from dsh_bridge import mcp_setup


def test_on_windows_claudes_packaged_build_is_given_its_own_file(tmp_path, monkeypatch):
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "Local"))

    def claudes_folder():
        return dict(mcp_setup.client_files("win32"))["Claude Desktop"].parent

    assert claudes_folder() == tmp_path / "Roaming" / "Claude"
    package = tmp_path / "Local" / "Packages" / "Claude_pzs8sxrjxfjjc"
    package.mkdir(parents=True)
    assert claudes_folder() == package / "LocalCache" / "Roaming" / "Claude"


def test_a_projects_name_stays_one_word_of_the_command():
    name = "-it's $HOME; 网店"
    command = mcp_setup.claude_code_command(mcp_setup.launch(name), "darwin")
    assert shlex.split(command)[-2:] == ["mcp", f"--pool={name}"]


def test_a_relative_database_file_is_the_same_file_from_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ECOLINK_DATABASE_FILE", "pool.sqlite3")
    assert mcp_setup.launch()["env"]["ECOLINK_DATABASE_FILE"] == str(Path.cwd() / "pool.sqlite3")
