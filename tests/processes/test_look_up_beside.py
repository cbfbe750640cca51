import socket

import pytest

from tests.processes.servers import Visitor


@pytest.mark.slow
def test_a_silent_service_holds_up_no_other_job(new_instance):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        instance = new_instance(SURVEYAPP_LOOK_UP="on", SURVEYAPP_OPENALEX_URL=url)
        survey = instance.call("seed", papers=0)
        chair = Visitor(instance.serve().port, survey["chair"])
        assert chair.post("/surveys/study/papers/look-up/start/").status == 302
        silent.settimeout(60)
        with silent.accept()[0]:
            assert instance.finished(chair.start_export("study"))[0] == "done"
            assert instance.count("job WHERE kind = 'look-up' AND state = 'running'") == 1
    assert instance.finished(1)[0] == "done"
    assert "OpenAlex: The reply of 127.0.0.1 broke off" in chair.get("/surveys/study/papers/look-up/").text
