import json

import jsonschema
import pytest
import rfc8785

from p2p_chicago.fairplay.encoding import decode
from p2p_chicago.fairplay.records import Evidence
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Cheating
from p2p_chicago.fairplay.verifier import Audit
from tests.scenarios import SCENARIOS
from tests.vectors import PROTOCOL, generated

VECTORS = json.loads((PROTOCOL / "vectors" / "index.json").read_text())


def lines_of(*verdicts):
    for vector in VECTORS:
        if vector["expected"]["verdict"] in verdicts and vector["name"] != "evidence-beyond-a-gap":
            for name in vector["files"]:
                data = (PROTOCOL / "vectors" / name).read_bytes()
                if data.startswith(b"{") and b"}{" not in data:  # a writer would have left it so
                    yield data.splitlines()


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_scenario_gets_its_verdict_at_its_line(name):
    case = SCENARIOS[name]()
    for copies in (case.copies, case.copies[::-1]):
        audit = Audit(("copy", data) for data in copies)
        assert audit.verdict == case.verdict
        assert (audit.problem and audit.problem.line) == case.line
        assert case.reason in (str(audit.problem.text) if audit.problem else "")
        offence = audit.referee and audit.referee.offence
        assert (offence and (offence.entry.body.seat, offence.at)) == case.cheat


def test_an_offence_is_refused_when_it_arrives_and_changes_nothing():
    refused = 0
    for lines in lines_of("cheated"):
        if b'"type":"evidence"' in lines[-1]:
            first, *rest, evidence = map(decode, lines)
            referee = Referee(first)
            for record in rest:
                referee.take(record)
            before = referee.ledger.draft(), list(referee.hashes)
            assert isinstance(evidence, Evidence)
            with pytest.raises(Cheating):
                referee.take(evidence.entry)
            assert (referee.ledger, referee.hashes) == before
            refused += 1
    assert refused > 20


def test_the_schemas_and_vectors_have_not_drifted_from_the_code():
    files = generated()
    kept = [*PROTOCOL.glob("*.schema.json"), *PROTOCOL.glob("vectors/**/*.*")]
    assert {path.relative_to(PROTOCOL).as_posix() for path in kept} == files.keys()
    stale = [path for path, data in files.items() if (PROTOCOL / path).read_bytes() != data]
    assert not stale, "run: python -m tests.vectors"


def test_sound_records_fit_the_schema_and_rfc_8785():
    validator = jsonschema.Draft202012Validator(json.loads((PROTOCOL / "transcript.schema.json").read_text()))
    for lines in lines_of("finished", "unfinished"):
        for line in lines:
            assert rfc8785.dumps(json.loads(line)) == line
        for line in (*lines[:3], *lines[-3:]):
            validator.validate(json.loads(line))
    assert not validator.is_valid(json.loads(line) | {"extra": 1})
