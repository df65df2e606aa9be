import json


def test_send_names_a_bad_row_and_sends_the_rest(cluster):
    rows = '{"text": "하나"}\n{"text": 2}\n{"text": "셋"}\n'
    result = cluster.run("send", "sms", "-", input=rows, check=False)
    assert result.returncode == 1
    assert "Sent 2" in result.stderr
    assert sorted(sms["text"] for sms in cluster.values(2, "sms.in")) == ["셋", "하나"]


def test_tail_prints_one_line_for_each_of_the_last_records(cluster):
    pretty = [json.dumps({"n": n}, indent=2).encode() for n in range(15)]
    cluster.send("sms.clean", pretty, partition=0)

    def tail(*flags):
        lines = cluster.run("tail", "sms.clean", "--no-follow", *flags).stdout.splitlines()
        return [json.loads(line)["n"] for line in lines]

    assert tail() == list(range(5, 15))
    assert tail("--all") == list(range(15))


def test_tail_of_a_topic_that_does_not_exist_says_so(cluster):
    result = cluster.run("tail", "sms.claen", check=False)
    assert result.returncode == 1
    assert "no topic is called sms.claen" in result.stderr


def test_send_counts_each_label_so_that_a_slip_shows(cluster):
    rows = "text,label\n하나,정상\n둘,비스팸\n셋,laon\n"
    result = cluster.run("send", "labels", "-", "--namespace", "other", input=rows)
    assert result.stderr == "Sent 3 to other.sms.labels: 2 ham, 1 laon.\n"
