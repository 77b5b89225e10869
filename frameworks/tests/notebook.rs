use expect_test::expect;

use crate::check::check_uses;

#[test]
fn code_cells_are_python_at_their_lines_in_the_json() {
    let project = r#"
=== tides.py
def read(): ...
def smooth(levels): ...
def shell(): ...
=== tides.ipynb
{"cells": [
 {"cell_type": "markdown", "source": ["shell()"]},
 {"cell_type": "code", "outputs": [{"text": ["shell()"]}], "source": [
  "%matplotlib inline\n",
  "from tides import *\n",
  "def level(name=\"caf\u00e9 \ud83c\udf0a\"):\n",
  "    files = !ls shell()\n",
  "    return read()"
 ]},
 {"cell_type": "code", "source": ["%%bash\n", "shell()"]},
 {"cell_type": "code", "source": "smooth?\n%time smooth(level())"}
], "metadata": {"kernelspec": {"language": "python"}}}
=== other.ipynb
{"cells": [{"cell_type": "code", "source": "from tides import shell\nshell()"}],
 "metadata": {"kernelspec": {"language": "R"}}}
"#;
    check_uses(
        project,
        expect![[r#"
        tides.ipynb:8 level calls tides.py::read (import)
        tides.ipynb:11 <module> calls tides.py::smooth (import)
        tides.ipynb:11 <module> calls tides.ipynb::level (scope)
    "#]],
    );
}
