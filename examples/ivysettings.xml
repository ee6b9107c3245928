<?xml version="1.0" encoding="UTF-8"?>
<!--
  For spark.jars.ivySettings: takes Delta Layout from the local Maven repository, and all else from
  Maven Central. By default Spark looks for everything locally first, and fails where Maven has
  fetched a dependency's POM but not its jar.
-->
<ivysettings>
  <settings defaultResolver="central"/>
  <resolvers>
    <ibiblio name="central" m2compatible="true"/>
    <ibiblio name="installed" m2compatible="true" root="file://${user.home}/.m2/repository/"
             changingPattern=".*-SNAPSHOT" checkmodified="true"/>
  </resolvers>
  <modules>
    <module organisation="io.deltalayout" resolver="installed"/>
  </modules>
</ivysettings>
