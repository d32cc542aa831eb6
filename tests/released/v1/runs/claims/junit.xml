<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="probant" tests="9" failures="1" errors="0" skipped="7" time="20.110">
  <testsuite name="notes" tests="9" failures="1" errors="0" skipped="7" time="20.110" timestamp="2026-12-25T15:25:37+00:00">
    <properties>
      <property name="run_id" value="20261225-152537-85332cda" />
      <property name="outcome" value="failed" />
      <property name="target" value="http://127.0.0.1:53615" />
    </properties>
    <testcase name="form: The form takes a note" classname="notes.claim" time="0.000" file=".probant/plan.yaml" line="38">
      <skipped message="It was not selected." />
    </testcase>
    <testcase name="signed-in: A saved sign-in brings its cookie and both kinds of storage" classname="notes.claim" time="0.000" file=".probant/plan.yaml" line="80">
      <skipped message="It was not selected." />
    </testcase>
    <testcase name="calls: What the API answers reaches a command" classname="notes.claim" time="0.000" file=".probant/plan.yaml" line="89">
      <skipped message="It was not selected." />
    </testcase>
    <testcase name="box: The box is there" classname="notes.claim" time="1.426" file=".probant/claims/more.yaml" line="2">
      <system-out>frame: evidence/box/end.webp</system-out>
    </testcase>
    <testcase name="dyed: The dyed box is there" classname="notes.claim" time="0.000" file=".probant/claims/more.yaml" line="3">
      <skipped message="It was not selected." />
    </testcase>
    <testcase name="long-note: A long note is saved" classname="notes.claim" time="4.578" file=".probant/claims/more.yaml" line="4">
      <failure message="POST /api/notes answered 500; then step 4, expect_count {role: listitem, count: 1}: expected 1 visible, got 0" type="claim">POST /api/notes answered 500 during step 3, click {role: button, name: Add, exact: true} (.probant/plan.yaml:28 via .probant/claims/more.yaml:10)
  body: The disk is full
app.log at that moment:
  127.0.0.1 - - [25/Dec/2026 15:25:50] "GET /box HTTP/1.1" 200 -
  127.0.0.1 - - [25/Dec/2026 15:25:50] "GET / HTTP/1.1" 200 -
  127.0.0.1 - - [25/Dec/2026 15:25:53] "POST /api/notes HTTP/1.1" 500 -
step 4, expect_count {role: listitem, count: 1} (.probant/claims/more.yaml:11)
  expected: 1 visible
  actual: 0</failure>
      <system-out>outline: evidence/long-note/outline.txt
frame: evidence/long-note/step-01.jpg
frame: evidence/long-note/step-02.jpg
frame: evidence/long-note/step-03.jpg
frame: evidence/long-note/step-04.jpg
video: evidence/long-note/video.webm</system-out>
    </testcase>
    <testcase name="later: Nobody has checked this" classname="notes.claim" time="0.000" file=".probant/claims/more.yaml" line="12">
      <skipped message="It has no steps." />
    </testcase>
    <testcase name="adds: A note is added" classname="notes.agent" time="0.000" file="checks.json" line="5">
      <skipped message="It was not selected." />
    </testcase>
    <testcase name="who: Read who is signed in" classname="notes.agent" time="0.000" file="checks.json" line="6">
      <skipped message="It was not selected." />
    </testcase>
  </testsuite>
</testsuites>
