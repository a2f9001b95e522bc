name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # builds and tests everything, and publishes nothing

permissions:
  contents: read

jobs:
  tests:
    uses: ./.github/workflows/tests.yml

  linux:
    runs-on: ubuntu-22.04 # the app needs a C library as new as this machine's
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python packaging/build.py linux
      - name: Install, run and remove it in a minimal Debian
        run: |
          sudo apt-get install --yes debian-archive-keyring
          sudo "$(command -v python)" packaging/trial.py linux
      - uses: actions/upload-artifact@v4
        with:
          name: downloads-linux
          path: dist/

  windows:
    runs-on: ubuntu-latest
    container: debian:12 # for the Wine that packaging/wine.py is written for
    env:
      CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE_BASE64 }}
      WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
    steps:
      - run: apt-get update && apt-get install --yes bzip2 ca-certificates curl git python3 python3-pip
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Unpack the signing certificate
        if: env.CERTIFICATE != ''
        env:
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          printf %s "$CERTIFICATE" | base64 --decode > "$RUNNER_TEMP/certificate.p12"
          printf %s "$PASSWORD" > "$RUNNER_TEMP/password"
          echo "WINDOWS_CERTIFICATE=$RUNNER_TEMP/certificate.p12" >> "$GITHUB_ENV"
          echo "WINDOWS_PASSWORD_FILE=$RUNNER_TEMP/password" >> "$GITHUB_ENV"
      - run: python3 packaging/build.py windows
      - uses: actions/upload-artifact@v4
        with:
          name: downloads-windows
          path: dist/

  windows-native:
    needs: windows
    runs-on: windows-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: downloads-windows
      - name: Install, smoke-test and remove it on Windows itself
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\Likeline"
          Start-Process -Wait (Get-Item *-setup.exe).FullName /S
          & "$folder\likeline.com" --smoke-test "$env:RUNNER_TEMP\smoke"
          if (-not (Test-Path "$env:RUNNER_TEMP\smoke\passed")) { throw "The smoke test failed." }
          Start-Process -Wait "$folder\Uninstall Likeline.exe" /S
          if (Test-Path $folder) { throw "The uninstaller left $folder." }

  macos:
    strategy:
      matrix:
        system: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.system }}
    env:
      CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE_BASE64 }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Unpack the signing certificate
        if: env.CERTIFICATE != ''
        env:
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          IDENTITY: ${{ secrets.MACOS_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db"
          printf %s "$CERTIFICATE" | base64 --decode > "$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security list-keychains -d user -s "$keychain" login.keychain-db
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain"
          echo "MACOS_IDENTITY=$IDENTITY" >> "$GITHUB_ENV"
          if [ -n "$APPLE_ID" ]; then
            xcrun notarytool store-credentials likeline \
              --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM" --password "$APPLE_PASSWORD"
            echo "MACOS_NOTARY_PROFILE=likeline" >> "$GITHUB_ENV"
          fi
      - run: python packaging/build.py macos
      - uses: actions/upload-artifact@v4
        with:
          name: downloads-${{ matrix.system }}
          path: dist/

  publish:
    if: github.event_name == 'push'
    needs: [tests, linux, windows-native, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: downloads-*
          merge-multiple: true
      - name: Check that the tag names the version that was built
        run: test -f "Likeline-${GITHUB_REF_NAME#v}-windows-setup.exe"
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cat ./*.sha256 > SHA256SUMS
          rm ./*.sha256
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --generate-notes
