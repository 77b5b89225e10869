//! Qt: what a window calls on its subclasses. The walk of C++ links signals to their slots.

use kg_resolvers::framework::{Framework, OutsideBase};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "qt",
    families: &["c"],
    // The path of an include keeps its opening mark.
    packages: &["<QtWidgets", "<QtGui", "<QWidget", "<QMainWindow", "<QDialog"],
    // `QObject` is left out, since Qt Test runs every private slot of one.
    bases: &[OutsideBase {
        names: "QWidget QMainWindow QDialog",
        calls: "on_* event *Event eventFilter connectNotify disconnectNotify metaObject qt_meta* \
            devType setVisible sizeHint minimumSizeHint heightForWidth hasHeightForWidth \
            paintEngine inputMethodQuery metric initPainter redirected sharedPainter \
            focusNextPrevChild createPopupMenu open exec done accept reject",
        finds_subclasses: false,
    }],
    ..Framework::BLANK
};
