<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="probant" tests="2" failures="0" errors="0" skipped="1" time="22.331">
  <testsuite name="notes" tests="2" failures="0" errors="0" skipped="1" time="22.331" timestamp="2026-12-25T15:32:07+00:00">
    <properties>
      <property name="run_id" value="20261225-153207-b7c80762" />
      <property name="outcome" value="passed" />
      <property name="target" value="http://127.0.0.1:36421" />
    </properties>
    <testcase name="adds: A note is added" classname="notes.agent" time="9.998" file="checks.json" line="5">
      <system-out>pass condition: It is listed
cited: expect_count {role: listitem, count: 1}
Code cannot tell whether an assertion means the pass condition: compare the two.
Driven by local/fake-model: 3,752 tokens in (2,714 cached), 80 out, 4 requests
frame: evidence/adds/a1.jpg
trace: evidence/adds/trace.zip</system-out>
    </testcase>
    <testcase name="who: Read who is signed in" classname="notes.agent" time="0.000" file="checks.json" line="6">
      <skipped message="It was not selected." />
    </testcase>
  </testsuite>
</testsuites>
