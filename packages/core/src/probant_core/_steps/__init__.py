"""One class a step. To add one, write its class and list it here."""

from probant_core._steps import actions, capture, element_checks, navigation, network, page_checks, shell, text_checks
from probant_core._steps.base import Step

_ALL: tuple[type[Step], ...] = (
    navigation.Goto,
    navigation.Reload,
    navigation.Back,
    navigation.Wait,
    navigation.As,
    navigation.CloseTab,
    actions.Click,
    actions.DoubleClick,
    actions.RightClick,
    actions.Hover,
    actions.Tick,
    actions.Untick,
    actions.Fill,
    actions.Type,
    actions.Select,
    actions.Press,
    actions.Upload,
    actions.Drag,
    actions.Dialog,
    text_checks.ExpectText,
    text_checks.ExpectNoText,
    text_checks.ExpectTitle,
    element_checks.ExpectVisible,
    element_checks.ExpectHidden,
    element_checks.ExpectCount,
    element_checks.ExpectValue,
    element_checks.ExpectState,
    page_checks.ExpectUrl,
    page_checks.ExpectStatus,
    page_checks.ExpectDownload,
    page_checks.ExpectRequest,
    network.Http,
    network.Mock,
    shell.Cmd,
    capture.Capture,
)

STEPS: dict[str, type[Step]] = {step.key: step for step in _ALL}
