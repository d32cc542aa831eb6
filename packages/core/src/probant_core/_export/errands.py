"""Translations of the steps that call, stand in for or read from the app."""

from probant_core._export.body import Body
from probant_core._export.locators import the_one
from probant_core._export.syntax import NotCarriedError, block, call, key, milliseconds, options, record, regex, string
from probant_core._steps.capture import Capture
from probant_core._steps.network import Http, Mock
from probant_core._steps.shell import Cmd
from probant_core._steps.variables import for_shell, names_in, names_in_command


def http(step: Http, body: Body) -> None:
    response = body.variable("response")
    text = f"await {response}.text()"
    status = "toBeLessThan(400)" if step.expect_status is None else f"toBe({step.expect_status})"
    checks = [f"expect({response}.status()).{status};"]
    for name, wanted in step.expect_headers.items():
        checks.append(f"expect({response}.headers()[{_header(name, body)}]).toContain({body.text(wanted)});")
    if step.expect_body is not None:
        checks.append(f"expectBody({text}, {body.text(step.expect_body)});")
    if "expect_json" in step.model_fields_set:
        checks.append(f"expectJson({text}, {body.data(step.expect_json)});")
    _errand(step, response, _request(step, body), checks, body)
    body.response, body.output = response, text


def cmd(step: Cmd, body: Body) -> None:
    result = body.variable("result")
    names = [
        *body.values,
        *names_in_command(step.run),
        *(n for n in ("PROBANT_UNIQUE", "PROBANT_PORT") if n in step.run),
    ]
    env = record({key(name): body.value_of(name) for name in names}) if names else None
    checks = [f"expect({result}.exit, {result}.output).toBe({step.expect_exit});"]
    if step.expect_output is not None:
        checks.append(f"expect({result}.output).toContain({body.text(step.expect_output)});")
    run = call("shell", string(for_shell(step.run)), body.options(step, env=env, stdin=body.maybe(step.stdin)))
    _errand(step, result, run, checks, body)
    body.response, body.output = None, f"{result}.output"


def mock(step: Mock, body: Body) -> None:
    has_json = "json_" in step.model_fields_set
    status = step.status or (200 if has_json or step.body is not None else None)
    how = options(
        method=body.maybe(step.method),
        status=None if status is None else str(status),
        body=body.maybe(step.body),
        json=body.data(step.json_) if has_json else None,
        fail="true" if step.fail else None,
        delay=f"{step.delay:g}" if step.delay else None,
        optional="true" if step.optional else None,
    )
    body.wait_for(call("mock", body.text(step.path), how))


def capture(step: Capture, body: Body) -> None:
    target = f"{body.store}.{step.variable}"
    body.captures = True
    body.settle()
    pattern = None if step.pattern is None else _pattern(step.pattern)
    if step.uses_page:
        value = "await " + call("keepWhenThere", f"() => {_on_page(step, body)}", pattern, body.limit(step))
    else:
        value = call("keep", _at_hand(step, body), pattern)
    body.lines.append(f"{target} = {value};")
    body.values[step.variable] = target


def _errand(step: Http | Cmd, variable: str, work: str, checks: list[str], body: Body) -> None:
    body.settle()
    if step.retry is None:
        body.lines += [f"const {variable} = await {work};", *checks]
        return
    kind = "APIResponse" if isinstance(step, Http) else "Awaited<ReturnType<typeof shell>>"
    until = f"}}).toPass({{ timeout: {milliseconds(step.retry)}, intervals: [100, 250] }});"
    body.lines.append(f"let {variable}!: {kind};")
    body.lines += block("await expect(async () => {", [f"{variable} = await {work};", *checks], until)


def _request(step: Http, body: Body) -> str:
    headers, data = dict(step.headers), None
    if "json_" in step.model_fields_set:
        data = body.data(step.json_)
        if not isinstance(step.json_, dict | list):  # Playwright would send it as it is.
            data = f"JSON.stringify({data})"
            if "content-type" not in map(str.lower, headers):
                headers["content-type"] = "application/json"
    elif step.body is not None:
        data = f"Buffer.from({body.text(step.body)})"  # Playwright would fix a string that is not the JSON it claims.
    settings = body.options(
        step,
        method=None if step.method == "GET" else body.text(step.method),
        headers=body.data(headers) if headers else None,
        data=data,
        form=None if step.form is None else body.data(step.form),
    )
    if step.follow:
        return call(f"{body.page}.request.fetch", body.address(step.path), settings)
    follow = str(sorted({301, 308} - {step.expect_status})) if step.expect_status in (301, 308) else None
    return call("send", body.page, body.address(step.path), settings, follow)


def _header(name: str, body: Body) -> str:
    return f"{body.text(name)}.toLowerCase()" if "${" in name else string(name.lower())


def _pattern(pattern: str) -> str:
    if names_in(pattern):
        raise NotCarriedError("its pattern is not known until the test runs")
    return regex(pattern)


def _on_page(step: Capture, body: Body) -> str:
    if step.way is None:
        return f"{body.page}.url()"
    if step.attribute is None:
        return f"contentOf({the_one(step, body)})"
    return f"{the_one(step, body)}.getAttribute({body.text(step.attribute)})"


def _at_hand(step: Capture, body: Body) -> str:
    if step.cookie is not None:
        return f"await cookie({body.page}, {body.text(step.cookie)})"
    if step.header is not None and body.response is not None:
        return f"{body.response}.headers()[{_header(step.header, body)}]"
    if step.header is not None or body.output is None:
        raise NotCarriedError("no step before it gives what it reads")
    if step.json_ is None:
        return f"({body.output}).trim()"
    return f"jsonAt({body.output}, {body.text(step.json_)})"
