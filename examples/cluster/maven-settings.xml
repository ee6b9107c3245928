<?xml version="1.0" encoding="UTF-8"?>
<!-- Fills a temporary local repository from the usual one, which is only read, before any download. -->
<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <profiles>
    <profile>
      <id>downloaded</id>
      <repositories>
        <repository>
          <id>downloaded</id>
          <url>file://${user.home}/.m2/repository</url>
        </repository>
      </repositories>
      <pluginRepositories>
        <pluginRepository>
          <id>downloaded</id>
          <url>file://${user.home}/.m2/repository</url>
        </pluginRepository>
      </pluginRepositories>
    </profile>
  </profiles>
  <activeProfiles>
    <activeProfile>downloaded</activeProfile>
  </activeProfiles>
</settings>
