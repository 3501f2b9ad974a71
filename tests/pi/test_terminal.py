"""What a person sees, read off a real terminal."""

from hosts.scripted_model import Hold, Reply, custom_call, say
from support import envelope, lay, read, update

SOURCE = "".join(f"value_{n} = {n}\n" for n in range(1, 41))
BODY = "".join(f"+note {n}\n" for n in range(1, 31))
PATCH = envelope(
    f"*** Update File: f.py\n@@\n-value_20 = 20\n+value_20 = 21\n*** Add File: notes.txt\n{BODY}"
)


def test_counters_move_and_then_the_diff_shows(pi, model, ws):
    lay(ws, {"f.py": SOURCE})
    early, late = Hold("+note 2\n"), Hold("+note 25\n")
    model.script(Reply(custom_call(PATCH), holds=[early, late]), say("All done."))
    stall = pi.stall("notes.txt")
    terminal = pi.terminal("go", size=(90, 70))

    terminal.wait_for("+1 -1 f.py", "+2 -0 notes.txt")
    early.release()
    terminal.wait_for("+1 -1 f.py", "+25 -0 notes.txt")
    assert read(ws) == {"f.py": SOURCE}
    late.release()

    assert "notes.txt" not in terminal.wait_for("+1 -1 f.py", "applying: 1 of 2 files")
    stall.release()

    short = terminal.wait_for("All done.", "-20 value_20 = 20", "+20 value_20 = 21", "to expand")
    assert "+30 -0 notes.txt (new)" in short and "note 30" not in short
    assert "\x1b[7m21" in terminal.screen(colour=True)  # pi's renderer marks the changed word
    terminal.press("C-o")
    terminal.wait_for("+30 note 30")

    terminal.close()
    pi.terminal("--continue").wait_for("+20 value_20 = 21")


def test_a_review_shows_the_whole_diff(pi, model, ws):
    lay(ws, {"f.py": SOURCE})
    pi.configure(applypatch={"review": True})
    model.script(custom_call(PATCH), say("All done."))
    terminal = pi.terminal("go", size=(90, 30))
    terminal.wait_for("Apply this patch?", "+30 note 30", "Yes")
    terminal.press(*["PageUp"] * 6)
    terminal.wait_for("Apply this patch?", "-20 value_20 = 20")
    assert read(ws) == {"f.py": SOURCE}
    terminal.press("Enter", "C-End")
    terminal.wait_for("All done.")
    assert read(ws).keys() == {"f.py", "notes.txt"}


def test_control_characters_are_spelt_out(pi, model, ws):
    retitle = "\x1b]2;retitled\x07"
    lay(ws, {"f": f"first line\nsecond line {retitle}\n"})
    hold = Hold("+text\n")
    good = envelope(f"*** Add File: g{retitle}\n+text\n+new {retitle}\n")
    model.script(
        Reply(custom_call(good), holds=[hold]),
        custom_call(update("f", "@@\n first line\n-second line\n+other\n")),
        say("All done."),
    )
    terminal = pi.terminal("go")
    terminal.wait_for(r"+1 -0 g\x1b]2;retitled\x07")
    hold.release()
    terminal.wait_for("All done.", r"+2 new \x1b]2;retitled\x07", "No file was changed.")
    terminal.press("C-o")
    terminal.wait_for(r"second line \x1b]2;retitled\x07")
    assert "retitled" not in terminal.title()
