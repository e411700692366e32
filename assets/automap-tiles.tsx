<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="Automapping Rules" tilewidth="32" tileheight="32" tilecount="5" columns="5" tilerendersize="grid" fillmode="preserve-aspect-fit">
 <image format="png" width="160" height="32">
  <data encoding="base64">
   iVBORw0KGgoAAAANSUhEUgAAAKAAAAAgCAMAAACioYPHAAAAkFBMVEUAAACLkZ7gVFT7+vlTlebfnDdUt2dVmOyPlaPmVVXhnztVt2dcm+jmVlbhnj1SlOVSsmKPkp+QlqPhVVVVt2fhnztcxnD0rUHhokPtyI9qwXqb1aY+iOKbwfDsmpo+sFV+hZT/AwPntGjcPDz//wAA/wAA//////9/f/92+HhnpamzvMruo0t/f3/LzdMAAP9l5FieAAAAMHRSTlMAdHT2dHVz8fHx7OyFGiUdHR2Jh4iI/v56nICacJmZcXEBiXABAQEBAgMHlgsDqQGGmTDbAAADMElEQVR42sWYi3KqMBBAl6fKQ96gba8VKwpW6///3d0A0mA2ePHaesaZMLPTemaTxewCIC5Q5N1TEFDx/eny5PtUvOiePI+K77qnI/n92+4J/VyCTrFkiofgGlRs4hV+fJFOsWSKIrziXOA47xRdUKMZhQo5UzyBEk4plMawAjO2KczGsATdmVDosDvX328kFoUB27zxm0mI3Pr/K1MJ4anxS1PKL03jqt57fSLBKQ8sblgZ5ZdlCVz8okiNRFgO3YD5haESirAcgo9+dhybsYidmlB5zM9xdEeE5dA7op+VJEYiYmVGXQvRLFJJ0NDNT/twGiokaBicoYjT2CTBjfcL2DkTRydBQ+8M2yRLjB6LdsWNP+IxdGcyQUwt7nEwlQliarFSfNuWCJp2ilvsTWSCmFqslCMm0KCxsjlcC+LO8oLqDUHlhqB5Q1DHAhYEl5tO0LgW1JDVkwU3mraRZrAW/LhP8IWDEuTrQy64MFChPYaPFXzROF5FQYePf8oEF00Cf17wfVjwz5t0i1kCDeM5gu3bUKcEF1qPzR2Ca+V6GSvY1sYbJbjpCy7ZLo8RDDXta91b7spgA5nBZQO6MUZnkAWE5ZGC4gkcL/i57i0PFlwgbQmzp5GC6y8MKFfLD2Swl8BRGVyHn3Vp9JaHnsF/q+IVEtE/dWIRj6/iWkuH/6jij/rzjBf1givhgSpe8XeF3/4lgf4JlJ/BO28zrxwvxGXhD4cj/hZzJXyriu+9br1fMN/J69bbhfYsXgsuu2uMPIO4xdov36i51wxsbt+oVyv16TdqTpDdqPPZUNMEB5gONU0Yt4eaJoxPhpomCOZWJhFkTRNr61SJIfpF4B7qtlPiFwLuMWs7ab80xq60bjslfg7gHhsZnUJsO9vGOJI17jPXzaE8hbLGfRqUe6iqmOzbsXO3/arAzt+RNe4Tr9yhQEL27di5W3MX2848l40WIreezuxlo4XwUM8+CsDDRmDHPpt9nM+y0YLjselMvmWjBQIrmbfTmZycHX1Pj/YQkFymRwX4JJfp0I6cHX1Pj7bE7IjBD7hI3MsA7kTHg/3w3/vFcNzbDcfZWAH+AoJunI7CimdPAAAAAElFTkSuQmCC
  </data>
 </image>
 <tile id="0">
  <properties>
   <property name="MatchType" value="Negate"/>
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="MatchType" value="Ignore"/>
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="MatchType" value="NonEmpty"/>
  </properties>
 </tile>
 <tile id="3">
  <properties>
   <property name="MatchType" value="Empty"/>
  </properties>
 </tile>
 <tile id="4">
  <properties>
   <property name="MatchType" value="Other"/>
  </properties>
 </tile>
</tileset>
