<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.deltalayout</groupId>
    <artifactId>delta-layout-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>delta-layout-spark-${spark.line}_${scala.line}</artifactId>
  <name>Delta Layout for Spark</name>

  <properties>
    <sources>${project.basedir}/src</sources>
    <!-- Each folder is named for the Sparks that it serves. -->
    <shims>${sources}/spark-4/java,${sources}/spark-3.5-4.1/java,${sources}/spark-4.0-4.1/java,${sources}/spark-4.1-4.2/java</shims>
    <testing-base.version>3.3.1_1.4.0</testing-base.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.line}</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.delta</groupId>
      <artifactId>${delta.artifact}</artifactId>
      <version>${delta.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.deltalayout</groupId>
      <artifactId>delta-layout</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <!-- Spark and Delta bring what the core does not hold. -->
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
    </dependency>
    <dependency>
      <groupId>com.samskivert</groupId>
      <artifactId>jmustache</artifactId>
      <version>1.16</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.holdenkarau</groupId>
      <artifactId>spark-testing-base_${scala.line}</artifactId>
      <version>${testing-base.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.scalacheck</groupId>
      <artifactId>scalacheck_${scala.line}</artifactId>
      <version>1.15.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${sources}/main/java</sourceDirectory>
    <testSourceDirectory>${sources}/test/java</testSourceDirectory>
    <outputDirectory>${project.build.directory}/classes${classes.suffix}</outputDirectory>
    <testOutputDirectory>${project.build.directory}/test-classes${classes.suffix}</testOutputDirectory>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>${shims}</sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- The stubs shadow Spark's classes for javac, and yield no class files. -->
          <compilerArgs combine.children="append">
            <arg>-sourcepath</arg>
            <arg>${project.basedir}/src/stubs/java</arg>
            <arg>-Xprefer:source</arg>
            <arg>-implicit:none</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>@${project.basedir}/../bin/spark.jvmopts -Xmx4g ${test.jvm}</argLine>
          <!-- A test keeps about one core busy. Each of the two JVMs has one Spark for all its tests. -->
          <forkCount>${test.forks}</forkCount>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <id>one-jar</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <dependencyReducedPomLocation>${project.build.directory}/reduced-pom.xml</dependencyReducedPomLocation>
              <relocations>
                <relocation>
                  <pattern>picocli</pattern>
                  <shadedPattern>${shaded.package}.picocli</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <!-- The plain Spark that bin/delta-layout embeds. -->
            <id>spark-classpath</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>provided</includeScope>
              <outputFile>${project.build.directory}/spark${classes.suffix}.classpath</outputFile>
              <!-- bin/build takes its age as that of the build. -->
              <regenerateFile>true</regenerateFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!--
        What Scala calls Seq is an immutable one in 2.13 and any in 2.12. Java has no type aliases,
        so this compiles a copy of the source with those two imports changed.
      -->
      <id>spark-3.5</id>
      <properties>
        <sources>${project.basedir}/target/scala-2.12</sources>
        <shims>${sources}/spark-3.5/java,${sources}/spark-3.5-4.0/java,${sources}/spark-3.5-4.1/java</shims>
        <testing-base.version>3.3.1_1.3.0</testing-base.version>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.1.0</version>
            <executions>
              <execution>
                <phase>initialize</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <sync todir="${sources}">
                      <fileset dir="${project.basedir}/src" includes="**/*.java"/>
                    </sync>
                    <replaceregexp match="scala\.collection\.immutable\.(Seq|IndexedSeq);"
                                   replace="scala.collection.\1;" flags="g" encoding="UTF-8">
                      <fileset dir="${sources}"/>
                    </replaceregexp>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- Unless -Dquick, the tests wait for the jar that ships and run against it. -->
      <id>test-the-jar</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>default-test</id>
                <phase>integration-test</phase>
                <configuration>
                  <classesDirectory>${project.build.directory}/${project.build.finalName}.jar</classesDirectory>
                  <classpathDependencyExcludes>
                    <exclude>io.deltalayout:delta-layout</exclude>
                    <exclude>info.picocli:picocli</exclude>
                    <exclude>com.samskivert:jmustache</exclude>
                  </classpathDependencyExcludes>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>spark-4.0</id>
      <properties>
        <shims>${sources}/spark-4/java,${sources}/spark-4.0/java,${sources}/spark-3.5-4.0/java,${sources}/spark-3.5-4.1/java,${sources}/spark-4.0-4.1/java</shims>
      </properties>
    </profile>
    <profile>
      <id>spark-4.2</id>
      <properties>
        <shims>${sources}/spark-4/java,${sources}/spark-4.1-4.2/java,${sources}/spark-4.2/java</shims>
      </properties>
    </profile>
  </profiles>
</project>
