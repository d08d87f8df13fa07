"""Who gets in, and what an upload can do."""

import http.client
import json
import re

import pytest

from monograde.errors import MonogradeError
from monograde.web import guard
from monograde.web.app import STATIC
from monograde.web.server import Server
from tests.web.serving import make_project

ANSWER = {"id": "1-1", "grade": ["low", "low"], "seen": 1, "key": "k"}
READS = ["start"] + [
    f"projects/square.monograde{path}"
    for path in ("", "/next", "/rows", "/history", "/map?x=a&y=b", "/files/graded.csv")
]
WRITES = {
    "projects/square.monograde/answers": ANSWER,
    "projects/square.monograde/title": {"title": "Mine"},
    "new/example": {"name": "cars"},
    "uploads": {},
}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        ({"Host": "elsewhere.test"}, 403),
        ({"Host": "127.0.0.1.elsewhere.test"}, 403),
        ({"Host": "localhost:80@elsewhere.test"}, 403),
        ({"Origin": "http://elsewhere.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_stranger_gets_no_data_and_changes_nothing(served, project, headers, status):
    responses = [served.client.get(f"/api/{path}", headers=headers) for path in READS]
    for path, body in WRITES.items():
        responses.append(served.client.post(f"/api/{path}", json=body, headers=headers))
    for response in responses:
        assert (response.status_code, list(response.json())) == (status, ["message"])
    assert project.revision == 1
    assert list(served.folder.iterdir()) == [project.path]


def test_the_page_itself_gets_in(served, project):
    headers = {"Origin": served.origin}
    for path in READS:
        assert served.client.get(f"/api/{path}", headers=headers).status_code == 200
    for path, body in WRITES.items():
        assert served.client.post(f"/api/{path}", json=body, headers=headers).status_code == 200


def test_it_listens_on_loopback_under_a_new_token_each_time(served):
    assert served.server._socket.getsockname()[0] == "127.0.0.1"
    first = served.server.token
    assert served.address == f"{served.origin}/#token={first}"
    served.stop()
    served.start()
    old = served.client.get("/api/start", headers={"Authorization": f"Bearer {first}"})
    assert old.status_code == 401


def test_a_taken_port_is_named(served):
    with pytest.raises(MonogradeError, match=f"port {served.port}.*--port"):
        Server(served.folder, port=served.port)


@pytest.mark.parametrize("path", ["/", "/js/main.js", "/api/start", "/missing"])
def test_every_response_carries_the_policy(served, path):
    headers = served.client.get(path).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"
    assert "Access-Control-Allow-Origin" not in headers


def test_the_page_parses_no_html_and_names_no_other_host():
    sources = [path.read_text("utf-8") for path in STATIC.rglob("*.*")]
    assert len(sources) > 20
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|eval\(", "".join(sources))
    assert set(re.findall(r"https?://[^\"']+", "".join(sources))) == {"http://www.w3.org/2000/svg"}


@pytest.mark.parametrize(
    ("path", "header", "status"),
    [
        ("/api/uploads", ("Content-Length", guard.UPLOAD_LIMIT + 1), 413),
        ("/api/new/table", ("Content-Length", guard.REQUEST_LIMIT + 1), 413),
        ("/api/uploads", ("Transfer-Encoding", "chunked"), 411),
    ],
)
def test_too_much_is_refused_before_any_of_it_is_sent(served, path, header, status):
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=30)
    connection.putrequest("POST", path)
    connection.putheader("Authorization", f"Bearer {served.server.token}")
    connection.putheader(*header)
    connection.endheaders()
    response = connection.getresponse()
    assert response.status == status
    assert json.load(response)["message"]
    connection.close()


@pytest.mark.parametrize("name", ["..%2Foutside.monograde", "..%5Coutside.monograde", "%2E%2E"])
def test_a_project_outside_the_folder_is_out_of_reach(served, tmp_path, name):
    make_project(tmp_path, name="outside.monograde")
    assert served.client.get(f"/api/projects/{name}/next").status_code in (400, 404)
