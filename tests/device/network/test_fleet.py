from tests.support.network.sites import command, enrol, new_site, running_door


def test_a_door_that_was_offline_is_behind_until_the_next_flash(tmp_path, broker, listener, cleanup):
    site = cleanup.enter_context(new_site(tmp_path))
    enrol(site, "Ada", 1)
    enrol(site, "Ben", 2)
    cleanup.enter_context(running_door(site, broker, "front"))
    with running_door(site, broker, "back"):
        assert command(site, "flash").count("2 sent") == 2
    listener.wait_for("ridgelatch/back/availability", b"offline")

    command(site, "remove", "Ben")
    printed = command(site, "flash", status=2)
    assert "front: 0 sent, 0 changed, 1 removed" in printed
    assert "door back is offline" in printed and "still admits Ben" in printed
    printed = command(site, "status", status=2)
    assert "back: BEHIND" in printed and "STILL ADMITS Ben" in printed and "front: up to date" in printed

    with running_door(site, broker, "back"):
        assert "back: 0 sent, 0 changed, 1 removed" in command(site, "flash")
        assert command(site, "status").count("up to date") == 2
        assert command(site, "log", "--json").count('"roster_changed"') == 4
