<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>$IDENTIFIER</id>
  <name>Likeline</name>
  <summary>$SUMMARY</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>$DESCRIPTION</p>
  </description>
  <launchable type="desktop-id">likeline.desktop</launchable>
  <provides>
    <binary>likeline</binary>
    <mediatype>$MIME_TYPE</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="$VERSION" date="$DATE"/>
  </releases>
</component>
