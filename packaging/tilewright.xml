<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tiled-tmx">
    <comment>Tile map</comment>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.tmx"/>
  </mime-type>
  <!-- TypeScript has this extension too, so the contents decide. -->
  <mime-type type="application/x-tiled-tsx">
    <comment>Tileset</comment>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.tsx"/>
    <magic priority="50">
      <match type="string" value="&lt;tileset" offset="0:256"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-tiled-tx">
    <comment>Object template</comment>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.tx"/>
  </mime-type>
  <mime-type type="application/x-tiled-tmj">
    <comment>Tile map in JSON</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.tmj"/>
  </mime-type>
  <mime-type type="application/x-tiled-tsj">
    <comment>Tileset in JSON</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.tsj"/>
  </mime-type>
  <mime-type type="application/x-tiled-project">
    <comment>Tile map project</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.tiled-project"/>
  </mime-type>
</mime-info>
