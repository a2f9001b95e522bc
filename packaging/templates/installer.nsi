; A per-user installer: it never asks for administrator rights. windows.py supplies the ${NAMES}.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "Likeline"
OutFile "${INSTALLER}"
BrandingText "Likeline ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Likeline"
!uninstfinalize `${SIGN} "%1"` = 0
!finalize `${SIGN} "%1"` = 0

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Likeline"
!define CLASSES "Software\Classes"
!define DOCUMENT "Likeline.Document"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Likeline"
VIAddVersionKey "FileDescription" "Likeline installer"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "${COPYRIGHT}"

!include "MUI2.nsh"
!include "LogicLib.nsh"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${BANNER}"
!define MUI_WELCOMEFINISHPAGE_BITMAP_STRETCH AspectFitHeight
!define MUI_FINISHPAGE_RUN "$INSTDIR\Likeline.exe"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; A running program cannot be opened for writing. Going on would leave it half replaced.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Likeline is open. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

Section
  !insertmacro WaitUntilClosed Likeline.exe
  !insertmacro WaitUntilClosed likeline.com
  RMDir /r "$INSTDIR\${RUNTIME_FOLDER}" ; an older version's libraries
  SetOutPath "$INSTDIR"
  File /r "${FROZEN}/*"
  WriteUninstaller "$INSTDIR\Uninstall Likeline.exe"
  CreateShortcut /NoWorkingDir "$SMPROGRAMS\Likeline.lnk" "$INSTDIR\Likeline.exe"

  WriteRegStr HKCU "${CLASSES}\.likeline" "" "${DOCUMENT}"
  WriteRegStr HKCU "${CLASSES}\.likeline-lesson" "" "${DOCUMENT}"
  WriteRegStr HKCU "${CLASSES}\.likeline-hand-in" "" "${DOCUMENT}"
  WriteRegStr HKCU "${CLASSES}\${DOCUMENT}" "" "Likeline document"
  WriteRegStr HKCU "${CLASSES}\${DOCUMENT}\DefaultIcon" "" '"$INSTDIR\Likeline.exe",0'
  WriteRegStr HKCU "${CLASSES}\${DOCUMENT}\shell\open\command" "" '"$INSTDIR\Likeline.exe" "%1"'

  WriteRegStr HKCU "${LISTING}" "DisplayName" "Likeline"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\Likeline.exe"
  WriteRegStr HKCU "${LISTING}" "Publisher" "${AUTHORS}"
  WriteRegStr HKCU "${LISTING}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\Uninstall Likeline.exe"'
  WriteRegStr HKCU "${LISTING}" "QuietUninstallString" '"$INSTDIR\Uninstall Likeline.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1

  ExecWait '"$INSTDIR\Likeline.exe" --add-to-path'
  !insertmacro TellExplorer
SectionEnd

; Removes only what was installed: the folder may also hold the user's own files.
Section "Uninstall"
  !insertmacro WaitUntilClosed Likeline.exe
  !insertmacro WaitUntilClosed likeline.com
  ExecWait '"$INSTDIR\Likeline.exe" --remove-from-path'
  RMDir /r "$INSTDIR\${RUNTIME_FOLDER}"
  Delete "$INSTDIR\Likeline.exe"
  Delete "$INSTDIR\likeline.com"
  Delete "$INSTDIR\Uninstall Likeline.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Likeline.lnk"
  DeleteRegKey HKCU "${CLASSES}\.likeline"
  DeleteRegKey HKCU "${CLASSES}\.likeline-lesson"
  DeleteRegKey HKCU "${CLASSES}\.likeline-hand-in"
  DeleteRegKey HKCU "${CLASSES}\${DOCUMENT}"
  DeleteRegKey HKCU "${LISTING}"
  !insertmacro TellExplorer
SectionEnd
