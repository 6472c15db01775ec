<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="quote" tests="36" failures="0" errors="0">
  <testsuite name="sizer@v1 on v1" tests="5" failures="0" errors="0" skipped="2">
    <testcase classname="sizer@v1 on v1" name="sizer@v1 on v1: hundred-dollars: old"/>
    <testcase classname="sizer@v1 on v1" name="sizer@v1 on v1: hundred-dollars: missing price">
      <skipped message="waived: sizer@v1 read price as 0 USD, not 100 USD when `price` is missing"/>
    </testcase>
    <testcase classname="sizer@v1 on v1" name="sizer@v1 on v1: hundred-dollars: null price">
      <skipped message="waived: sizer@v1 read price as 0 USD, not 100 USD when `price` is null"/>
    </testcase>
    <testcase classname="sizer@v1 on v1" name="sizer@v1 on v1: hundred-dollars: zero price"/>
    <testcase classname="sizer@v1 on v1" name="sizer@v1 on v1: hundred-dollars: extra"/>
  </testsuite>
  <testsuite name="sizer@v1 on v2" tests="13" failures="0" errors="0" skipped="0">
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: new"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: dual (fixtures/dual.json)"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: conflict price (price_cents changed)"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: conflict price (price changed)"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: conflict price (fixtures/conflict.json)"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: missing price"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: missing price (fixtures/missing.json)"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: null price"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: null price (fixtures/null.json)"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: zero price"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: unknown-unit price"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: extra"/>
    <testcase classname="sizer@v1 on v2" name="sizer@v1 on v2: hundred-dollars: extra (fixtures/extra-key.json)"/>
  </testsuite>
  <testsuite name="sizer@v2 on v1" tests="5" failures="0" errors="0" skipped="0">
    <testcase classname="sizer@v2 on v1" name="sizer@v2 on v1: hundred-dollars: old"/>
    <testcase classname="sizer@v2 on v1" name="sizer@v2 on v1: hundred-dollars: missing price"/>
    <testcase classname="sizer@v2 on v1" name="sizer@v2 on v1: hundred-dollars: null price"/>
    <testcase classname="sizer@v2 on v1" name="sizer@v2 on v1: hundred-dollars: zero price"/>
    <testcase classname="sizer@v2 on v1" name="sizer@v2 on v1: hundred-dollars: extra"/>
  </testsuite>
  <testsuite name="sizer@v2 on v2" tests="13" failures="0" errors="0" skipped="0">
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: new"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: dual (fixtures/dual.json)"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: conflict price (price_cents changed)"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: conflict price (price changed)"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: conflict price (fixtures/conflict.json)"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: missing price"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: missing price (fixtures/missing.json)"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: null price"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: null price (fixtures/null.json)"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: zero price"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: unknown-unit price"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: extra"/>
    <testcase classname="sizer@v2 on v2" name="sizer@v2 on v2: hundred-dollars: extra (fixtures/extra-key.json)"/>
  </testsuite>
</testsuites>
