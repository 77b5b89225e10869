import json
from shutil import copy


def save(names: list[str]):
    json.dumps(names)
    copy("a", "b")
    names.append("end")
