<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="probant" tests="2" failures="0" errors="0" skipped="1" time="30.690">
  <testsuite name="notes" tests="2" failures="0" errors="0" skipped="1" time="30.690" timestamp="2026-12-25T15:26:07+00:00">
    <properties>
      <property name="run_id" value="20261225-152607-a200cb12" />
      <property name="outcome" value="passed" />
      <property name="target" value="http://127.0.0.1:47161" />
    </properties>
    <testcase name="a note is stored [api]" classname="e2e/notes.spec.js" time="0.686" file="e2e/notes.spec.js" line="3" />
    <testcase name="a note is shared [api]" classname="e2e/notes.spec.js" time="0.057" file="e2e/notes.spec.js" line="4">
      <skipped message="It was skipped." />
    </testcase>
  </testsuite>
</testsuites>
