<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>server</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>../onward</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>../LICENSE</source>
    </file>
    <file>
      <source>../server/target/onward-server.jar</source>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>../docs</directory>
      <outputDirectory>docs</outputDirectory>
    </fileSet>
    <!-- The server's own copies: resolved again here, they could be other versions than its
         manifest names. -->
    <fileSet>
      <directory>../server/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
