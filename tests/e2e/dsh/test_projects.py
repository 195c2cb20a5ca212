"""Who sees what, as a real host's model receives it."""

import json

from tests.e2e.scripted_model import Call
from tests.support.tags import tag
from tests.support.waiting import eventually


def repository(host, name, subfolder=""):
    host.dsh.folder(f"{name}/.git")
    return host.dsh.folder(f"{name}/{subfolder}")


def answered(host, folder, *replies):
    """The last request of a new conversation in `folder`, whose model gives these replies."""
    host.model.script += replies
    return host.prompt(host.new_session(folder))


def tool(action, **arguments):
    return Call("ecolink_memory", {"action": action, **arguments})


def test_each_repository_gets_its_own_fact_of_a_shared_key_from_any_subfolder(host, pool):
    databases = {"商店": "Uses PostgreSQL", "blog": "Uses SQLite"}
    for name, database in databases.items():
        answered(host, repository(host, name, "api"), f"Noted. {tag('database', database)}")
    rows = eventually(lambda: len(found := pool.rows(key="database")) == 2 and found)
    assert {row["pool"]: row["preview"] for row in rows} == databases
    assert host.dsh.workspace.parent.name not in json.dumps(rows)
    for row in rows:
        pool.change(row, injectionPolicy="project")
    pool.fact("Ships on Fridays", pool="商店")

    calls = tool("list"), tool("read", key="database")
    request = answered(host, repository(host, "商店", "web/src"), *calls)
    assert "Uses PostgreSQL" in request.memories[0]
    assert '"商店", has 1 other memory' in request.text
    brief, page = map(json.loads, request.tool_results)
    assert (brief["project"], page["content"]) == ("商店", "Uses PostgreSQL")
    assert "blog" in brief["otherProjects"]
    assert "SQLite" not in json.dumps(request.body["messages"])


def test_a_newer_namesake_does_not_displace_a_universal_fact(host, pool):
    pool.fact("Call me Lin", "name", universal=True)
    folder = repository(host, "namesake")
    answered(host, folder, tag("name", "The package is called kiln"))
    eventually(lambda: len(pool.rows(key="name")) == 2)
    (memory,) = answered(host, folder).memories
    assert "Call me Lin" in memory


def test_a_work_repository_learns_no_diagnosis_password_or_chat_title(host, pool):
    secrets = ["流产", "和老婆吵架", "Hunter2x9", "11010519491231002X"]
    tags = tag("wife_health", "妻子去年流产过一次") + tag("checks", "Likes health check endpoints")
    pool.web_answer("quarrel", tags, title="和老婆吵架")
    session = host.new_session(repository(host, "work"))
    host.command(session, "/ecolink-push mysql -uroot -pHunter2x9\n身份证 11010519491231002X")
    host.model.script += [
        tool("list"),
        *(tool("list", query=query) for query in ("health", "mysql", "身份证")),
        tool("read", key="wife_health"),
        tool("list", pool="和老婆"),
    ]
    request = host.prompt(session, "write a health check endpoint")

    told = [request.text, *request.tool_results, host.command(session, "/ecolink-list")["text"]]
    assert "Likes health check endpoints" in request.tool_results[1]
    assert [secret for secret in secrets if secret in "".join(told)] == []
    assert sum(row["private"] for row in pool.rows(limit=20)) == 3


def test_a_fact_that_a_web_chat_corrects_is_corrected_for_dsh(host, pool):
    folder = repository(host, "billing")
    answered(host, folder, tag("queue", "The refund queue runs on RabbitMQ"))
    (row,) = eventually(lambda: pool.rows(key="queue"))
    asked = {"conversation": "web", "prompt": "What of the refund queue?", "include": [row["ref"]]}
    assert "billing/queue" in pool.api.post("/recall", json=asked).json()["prompt"]
    pool.web_answer("web", tag("billing/queue", "The refund queue runs on Kafka"))

    request = answered(host, folder, tool("read", key="queue"))
    assert json.loads(request.tool_results[0])["content"] == "The refund queue runs on Kafka"


def test_dsh_corrects_an_injected_fact_where_it_lives(host, pool):
    row = pool.fact("Lives in Dali", "city")
    session = host.new_session()
    pool.click(session, row)
    host.model.script.append(tag("shared/city", "Lives in Xiamen"))
    assert 'name="shared/city"' in host.prompt(session).memories[0]
    eventually(lambda: pool.text(row) == "Lives in Xiamen")


def test_a_projects_own_language_stands_beside_the_universal_one(host, pool):
    universal = pool.fact("Answers in Chinese", "language", universal=True)
    answered(host, repository(host, "firmware"), tag("language", "Written in Rust"))
    eventually(lambda: pool.rows(key="language", pool="firmware"))
    assert pool.text(universal) == "Answers in Chinese"
    assert pool.api.get("/suggestions").json()["total"] == 0


def test_a_mistyped_pool_is_an_error_with_near_names_and_case_does_not_matter(host, pool):
    session = host.new_session(repository(host, "shop"))
    host.command(session, "/ecolink-push Sells teapots")
    host.model.script += [tool("list", pool="shpo"), tool("list", pool="Shop")]
    mistyped, found = map(json.loads, host.prompt(session).tool_results)
    assert (mistyped["kind"], mistyped["near"][0]) == ("error", "shop")
    assert [row["preview"] for row in found["items"]] == ["Sells teapots"]
    refused = host.command(session, "/ecolink-list --pool shpo")
    assert (refused["kind"], "shop" in refused["text"]) == ("error", True)


def test_a_subfolders_older_pool_joins_the_repository(host, pool):
    folder = host.dsh.folder("legacy/server")
    answered(host, folder, tag("port", "Listens on 8080"))
    assert eventually(lambda: pool.rows(key="port"))[0]["pool"] == "server"
    repository(host, "legacy")
    answered(host, folder)
    assert pool.rows(key="port")[0]["pool"] == "legacy"
