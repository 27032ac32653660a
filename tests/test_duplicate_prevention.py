"""An application that keeps its own key table in PostgreSQL, and asks a real server about each new record."""

import pyarrow as pa
import samewise as sw
from adbc_driver_postgresql import dbapi
from click.testing import CliRunner
from households import attributes, people
from postgres import create_table
from samewise.cli import main
from serving import client_of, running_server

ROWS = [{"id": row["id"], **attributes(row)} for row in people(200, repeats=0)]
KNOWN = ROWS[7]


def test_the_six_steps_of_duplicate_prevention(postgres):
    # 1. Keys are generated in a batch for the records that the application has.
    create_table(postgres, "contacts", ROWS)
    done = CliRunner().invoke(main, ["keys", "--database", postgres, "--table", "contacts", "--job", "crm"])
    assert done.exit_code == 0, done.output

    with running_server() as url, client_of(url) as client, dbapi.connect(postgres) as crm, crm.cursor() as sql:

        def keys_of(record):
            return client.post("/v1/individual/keys", json={"record": record}).raise_for_status().json()

        def candidates_for(record):
            sharing = "SELECT id FROM samewise_keys WHERE job_id = 'crm' AND keyvalue = ANY($1)"
            sql.execute(f"SELECT * FROM contacts WHERE id IN ({sharing})", (keys_of(record)["keyvalues"],))
            return sql.fetch_arrow_table().to_pylist()

        def matches_of(record):
            body = {"driver": record, "candidates": candidates_for(record)}
            return client.post("/v1/individual/match", json=body).raise_for_status().json()["matches"]

        def commit(record):
            keys, id = keys_of(attributes(record)), record["id"]
            sql.execute("DELETE FROM contacts WHERE id = $1", (id,))
            sql.execute("DELETE FROM samewise_keys WHERE job_id = 'crm' AND id = $1", (id,))
            sql.adbc_ingest("contacts", pa.Table.from_pylist([record]), mode="append")
            rows = [
                {"job_id": "crm", "id": id, "keyvalue": value, "keypriority": priority}
                for value, priority in zip(keys["keyvalues"], keys["keypriorities"], strict=True)
            ]
            sql.adbc_ingest("samewise_keys", pa.Table.from_pylist(rows), mode="append")
            crm.commit()

        # 2. The service gives a record the keys that the batch would.
        sql.execute("SELECT keyvalue FROM samewise_keys WHERE id = $1", (KNOWN["id"],))
        assert {value for (value,) in sql.fetchall()} == set(keys_of(attributes(KNOWN))["keyvalues"]) != set()

        # 3. The application selects the few records that share a key with one that is typed in.
        typed = {**attributes(KNOWN), "phone": "413 555 0188", "email": "new.box@mail.example.org"}
        candidates = candidates_for(typed)
        assert KNOWN in candidates
        assert len(candidates) < 20

        # 4. The service names the match, with the library's score.
        best = matches_of(typed)[0]
        assert (best["id"], best["decision"]) == (KNOWN["id"], "match")
        assert best["matchscore"] == sw.compare(typed, attributes(KNOWN))["matchscore"]

        # 5. The application inserts a stranger, who is found from then on.
        stranger = attributes(people(1, seed=9)[0])
        assert matches_of(stranger) == []
        commit({"id": "new", **stranger})
        assert [match["id"] for match in matches_of(stranger)] == ["new"]

        # 6. It merges the duplicate and renews its keys, so that the new details find it.
        by_new_details = {name: typed[name] for name in ("phone", "email")}
        assert candidates_for(by_new_details) == []
        commit({**KNOWN, **typed})
        assert [row["id"] for row in candidates_for(by_new_details)] == [KNOWN["id"]]
