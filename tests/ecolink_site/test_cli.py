import pytest

TEXT = "  # 方案 🐈\r\n\r\n\x1b[31mred\r\n"


def test_a_saved_file_is_listed_and_read_back_exactly(ecolink, tmp_path):
    file = tmp_path / "我的 方案.md"
    file.write_bytes(b"\xef\xbb\xbf" + TEXT.encode())

    row = ecolink.json("save", "图书角 方案", file)

    assert ecolink.run("read", "图书角", "方案").stdout == TEXT
    assert ecolink.json("read", row["ref"])["content"] == TEXT
    assert [item["ref"] for item in ecolink.json("list", "方案")["items"]] == [row["ref"]]


def test_a_list_shows_no_terminal_escapes_and_survives_a_gbk_console(ecolink):
    ecolink.run("save", "Plan", stdin=TEXT.encode())

    assert "\x1b" not in ecolink.run("list").stdout
    assert "Plan" in ecolink.run("list", PYTHONIOENCODING="gbk").stdout


def test_printing_a_text_loads_no_web_framework(ecolink):
    ecolink.run("add", "Likes tea", "--key", "drink")

    imported = ecolink.run("read", "drink", PYTHONPROFILEIMPORTTIME="1").stderr

    assert "memories.queries" in imported
    assert "rest_framework" not in imported


def test_saving_over_a_name_needs_its_version(ecolink):
    first = ecolink.json("save", "Plan", stdin=b"One")

    refused = ecolink.run("save", "Plan", stdin=b"Two", check=False)
    assert f"--replace {first['version']}" in refused.stderr
    ecolink.run("save", "Plan", "--replace", first["version"], stdin=b"Two")

    assert ecolink.run("read", "Plan").stdout == "Two"
    assert ecolink.run("read", "Plan", "--number", 1).stdout == "One"


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["read", "nothing"], {}, "No memory"),
        (["save", "Plan", "absent.md"], {}, "absent.md"),
        (["save", "Plan", "~absent.md"], {}, "~absent.md"),
        (["restore", "~absent.sqlite3"], {}, "~absent.sqlite3"),
        (["save", "Plan"], {"stdin": "方案".encode("gbk")}, "UTF-8"),
        (["save", "Plan"], {"stdin": b"x" * 2_000_000}, "1500000"),
        (["list", "--limit", "0"], {}, "--limit"),
        (["open"], {}, "not running"),
        (["serve", "--host", "0.0.0.0", "--port", "0"], {}, "ECOLINK_ALLOWED_HOSTS"),
        (["dance"], {}, "Unknown command"),
        (["list"], {"ECOLINK_DATABASE_URL": "mysql://pool"}, "ECOLINK_DATABASE_URL"),
        (["list"], {"ECOLINK_ALLOWED_HOSTS": "*"}, "ECOLINK_ALLOWED_HOSTS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_expected_failure_is_one_line_that_names_its_cause(ecolink, arguments, options, cause):
    result = ecolink.run(*arguments, check=False, **options)

    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert cause in result.stderr


def test_the_command_line_speaks_the_system_language(ecolink):
    result = ecolink.run("list", ECOLINK_LANGUAGE="", LANG="zh_CN.UTF-8")

    assert "没有找到记忆" in result.stdout


def test_a_django_project_of_the_users_own_does_not_interfere(ecolink):
    assert ecolink.json("list", DJANGO_SETTINGS_MODULE="shop.settings")["total"] == 0


@pytest.mark.parametrize("arguments", [[], ["help", "help"], ["help", "--help"]])
def test_help_lists_the_commands(ecolink, arguments):
    assert "restore" in ecolink.run(*arguments).stdout


def test_a_tilde_that_the_shell_left_alone_means_the_home_folder(ecolink):
    (ecolink.user_home / "plan.md").write_bytes(b"Text")

    assert ecolink.json("save", "Plan", "~/plan.md")["preview"] == "Text"
