<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="quote" tests="58" failures="0" errors="0">
  <testsuite name="gate" tests="9" failures="0" errors="0" skipped="2">
    <testcase classname="gate" name="gate: matrix"/>
    <testcase classname="gate" name="gate: drift"/>
    <testcase classname="gate" name="gate: replay"/>
    <testcase classname="gate" name="gate: lock"/>
    <testcase classname="gate" name="gate: producers">
      <skipped message="not needed: No producer is declared"/>
    </testcase>
    <testcase classname="gate" name="gate: traffic"/>
    <testcase classname="gate" name="gate: aliases"/>
    <testcase classname="gate" name="gate: behaviour">
      <skipped message="not needed: No build is a model"/>
    </testcase>
    <testcase classname="gate" name="gate: coverage"/>
  </testsuite>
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
  <testsuite name="fuzz" tests="6" failures="0" errors="0" skipped="3">
    <testcase classname="fuzz" name="fuzz: sizer@v1 on v1">
      <skipped message="waived: it holds, 157 waived"/>
    </testcase>
    <testcase classname="fuzz" name="fuzz: sizer@v1 on v2"/>
    <testcase classname="fuzz" name="fuzz: sizer@v2 on v1"/>
    <testcase classname="fuzz" name="fuzz: sizer@v2 on v2"/>
    <testcase classname="fuzz" name="fuzz: sizer@v1 on v1: missing price">
      <skipped message="waived: sizer@v1 read price as 0 USD, not 1 USD when `price` is missing"/>
    </testcase>
    <testcase classname="fuzz" name="fuzz: sizer@v1 on v1: null price">
      <skipped message="waived: sizer@v1 read price as 0 USD, not 1 USD when `price` is null"/>
    </testcase>
  </testsuite>
  <testsuite name="replay" tests="4" failures="0" errors="0" skipped="0">
    <testcase classname="replay" name="replay: sizer@v1 on v1"/>
    <testcase classname="replay" name="replay: sizer@v1 on v2"/>
    <testcase classname="replay" name="replay: sizer@v2 on v1"/>
    <testcase classname="replay" name="replay: sizer@v2 on v2"/>
  </testsuite>
  <testsuite name="impact" tests="3" failures="0" errors="0" skipped="0">
    <testcase classname="impact" name="impact: v1 to v2: price removed"/>
    <testcase classname="impact" name="impact: v1 to v2: currency added"/>
    <testcase classname="impact" name="impact: no change is misread"/>
  </testsuite>
</testsuites>
