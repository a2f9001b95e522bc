name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # builds and tests everything, and publishes nothing

permissions:
  contents: read

# A system's downloads are uploaded as downloads-* once all its own checks have passed, and only those are published.
jobs:
  test-linux:
    uses: ./.github/workflows/tests.yml
    with:
      systems: '["ubuntu-24.04"]'

  test-windows:
    uses: ./.github/workflows/tests.yml
    with:
      systems: '["windows-latest"]'

  test-macos:
    uses: ./.github/workflows/tests.yml
    with:
      systems: '["macos-15"]'

  linux:
    needs: test-linux
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged # the trial makes namespaces of its own
    steps:
      - run: apt-get update && apt-get install --yes bzip2 ca-certificates curl git
      - uses: actions/checkout@v6
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install a Python that, unlike Debian's, runs on an older C library
        run: micromamba create --yes --prefix /opt/python --channel conda-forge python=3.11 pip
      - run: /opt/python/bin/python packaging/build.py linux
      - name: Check that it asks for no newer C library than Ubuntu 22.04 has
        run: dpkg-deb --field dist/*.deb Depends | grep -E '^libc6 \(>= 2\.3[0-5]\)'
      - name: Install, run and remove it in a minimal Debian
        run: /opt/python/bin/python packaging/trial.py linux
      - uses: actions/upload-artifact@v7
        with:
          name: downloads-linux
          path: dist/

  windows:
    runs-on: ubuntu-latest
    container: debian:12 # for the Wine that packaging/wine.py is written for
    steps:
      - run: apt-get update && apt-get install --yes bzip2 ca-certificates curl git python3 python3-pip
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Write the signing script, if there is one
        env:
          SCRIPT: ${{ secrets.WINDOWS_SIGNING_SCRIPT }}
        run: |
          if [ -n "$SCRIPT" ]; then
            printf '%s\n' "$SCRIPT" > "$RUNNER_TEMP/sign"
            chmod 700 "$RUNNER_TEMP/sign"
            echo "WINDOWS_SIGNER=$RUNNER_TEMP/sign" >> "$GITHUB_ENV"
          fi
      - run: python3 packaging/build.py windows
      - uses: actions/upload-artifact@v7
        with:
          name: untested-windows
          path: dist/

  windows-native:
    needs: [test-windows, windows]
    runs-on: windows-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: untested-windows
          path: dist
      - name: Install, smoke-test and remove it on Windows itself
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\Likeline"
          Start-Process -Wait (Get-Item dist\*-setup.exe).FullName /S
          & "$folder\likeline.com" --smoke-test "$env:RUNNER_TEMP\smoke"
          if (-not (Test-Path "$env:RUNNER_TEMP\smoke\passed")) { throw "The smoke test failed." }
          Start-Process -Wait "$folder\Uninstall Likeline.exe" /S
          if (Test-Path $folder) { throw "The uninstaller left $folder." }
      - uses: actions/upload-artifact@v7
        with:
          name: downloads-windows
          path: dist/

  macos:
    needs: test-macos
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.system }}
    env:
      CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE_BASE64 }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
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
      - uses: actions/upload-artifact@v7
        with:
          name: downloads-${{ matrix.system }}
          path: dist/

  publish:
    if: ${{ !cancelled() && github.event_name == 'push' }} # also when a system has failed
    needs: [linux, windows-native, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          pattern: downloads-*
          merge-multiple: true
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: python3 packaging/publish.py "$GITHUB_REF_NAME" dist
