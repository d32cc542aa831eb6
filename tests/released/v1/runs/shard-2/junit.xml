<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="probant" tests="1" failures="0" errors="0" skipped="0" time="2.597">
  <testsuite name="tool" tests="1" failures="0" errors="0" skipped="0" time="2.597" timestamp="2026-12-25T15:27:47+00:00">
    <properties>
      <property name="run_id" value="20261225-152747-530f8a01" />
      <property name="outcome" value="passed" />
      <property name="checkout" value="commit 2ffb04d" />
    </properties>
    <testcase name="renamed: It works" classname="tool.claim" time="0.098" file=".probant/plan.yaml" line="4">
      <system-out>frame: evidence/renamed/step-01.png</system-out>
    </testcase>
  </testsuite>
</testsuites>
