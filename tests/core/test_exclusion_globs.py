from mutagate.selection.targets import is_excluded


def test_a_glob_matches_a_file_or_a_folder_above_it():
    patterns = ["app/db/old.py", "./app/db", "/app/db/", "db", "old.py", "*ld.py", "app/*.py"]
    patterns += ["**/db/**", "**/app/**/db/*", "*/db/*", "*/app/*", "app/**/db/old.py"]
    patterns += ["app", "**/app/**/old.py"]
    assert [each for each in patterns if not is_excluded("app/db/old.py", each)] == []


def test_only_slashes_are_stripped_from_a_glob():
    assert is_excluded("Xa/bX/c.py", "/Xa/bX/")


def test_a_glob_does_not_match_part_of_a_name_or_a_path_from_its_middle():
    patterns = ["ld.py", "db/old.py", "app/d", "App", "/db", "**/pp/*", ""]
    assert [each for each in patterns if is_excluded("app/db/old.py", each)] == []
