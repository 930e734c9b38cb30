<!-- SPDX-License-Identifier: MIT -->
<!-- Rocket Chip, and a Scala compiler of its generation that runs on a current Java. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>leakbench</groupId>
  <artifactId>rocket</artifactId>
  <version>1</version>
  <dependencies>
    <dependency><groupId>edu.berkeley.cs</groupId><artifactId>rocketchip_2.12</artifactId><version>1.2.6</version></dependency>
    <dependency><groupId>edu.berkeley.cs</groupId><artifactId>rocketchip_2.12</artifactId><version>1.2.6</version><classifier>sources</classifier></dependency>
    <dependency><groupId>org.scala-lang</groupId><artifactId>scala-compiler</artifactId><version>2.12.18</version></dependency>
    <dependency><groupId>org.scala-lang</groupId><artifactId>scala-library</artifactId><version>2.12.18</version></dependency>
    <dependency><groupId>org.scala-lang</groupId><artifactId>scala-reflect</artifactId><version>2.12.18</version></dependency>
    <dependency><groupId>org.scalamacros</groupId><artifactId>paradise_2.12.18</artifactId><version>2.1.1</version></dependency>
  </dependencies>
</project>
