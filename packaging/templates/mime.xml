<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="$MIME_TYPE">
    <comment>Likeline document</comment>
    <icon name="likeline"/>
    <glob pattern="*.likeline"/>
    <glob pattern="*.likeline-lesson"/>
    <glob pattern="*.likeline-hand-in"/>
  </mime-type>
</mime-info>
