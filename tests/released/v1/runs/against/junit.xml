<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="probant" tests="2" failures="0" errors="0" skipped="0" time="3.254">
  <testsuite name="tool" tests="2" failures="0" errors="0" skipped="0" time="3.254" timestamp="2026-12-25T15:27:24+00:00">
    <properties>
      <property name="run_id" value="20261225-152724-53afd559" />
      <property name="outcome" value="passed" />
      <property name="checkout" value="commit 2ffb04d" />
      <property name="against" value="HEAD~1 (d4e1b91): 1 proves the change, 1 holds" />
    </properties>
    <testcase name="kept: It works" classname="tool.claim" time="0.083" file=".probant/plan.yaml" line="3">
      <system-out>holds: Still true.
frame: evidence/kept/step-01.png</system-out>
    </testcase>
    <testcase name="renamed: It works" classname="tool.claim" time="0.084" file=".probant/plan.yaml" line="4">
      <system-out>proves: It failed before the change: step 1, cmd "grep new word": expected exit 0, got exit 1, with no output
frame: evidence/renamed/base.png
frame: evidence/renamed/step-01.png</system-out>
    </testcase>
  </testsuite>
</testsuites>
