@echo off
rem Double-click to start the dashboard. The first time, it installs what it needs. Arguments go to fda-core.
setlocal
set "here=%~dp0."
set "program=%LOCALAPPDATA%\fda-core\program"
rem uv keeps everything in that folder, and trusts the certificates of a company's network.
set "UV_UNMANAGED_INSTALL=%program%"
set "UV_PYTHON_INSTALL_DIR=%program%\python"
set "UV_CACHE_DIR=%program%\cache"
set "UV_SYSTEM_CERTS=1"
set "packages=--only-binary :all: -r requirements.txt -e ."

set "problem=This file must stay in the FDA Core folder. Unpack the whole folder, and start it there."
if not exist "%here%\requirements.txt" goto fail

if not exist "%program%\uv.exe" goto ask
"%program%\uv.exe" pip install --directory "%here%" --python "%program%\env" %packages% --offline >nul 2>&1
if %errorlevel% equ 0 goto run

:ask
echo FDA Core needs to download and install:
echo   - uv, a program that installs Python, from astral.sh
echo   - Python 3.11, unless this computer has it
echo   - the Python packages that are listed in requirements.txt
echo They take about 1.2 GB, and need no administrator. To remove them, delete their folder:
echo   "%program%"
echo.
set "answer=n"
set /p "answer=Install them? Type y and press Enter: "
set "problem=Nothing was installed."
if /i not "%answer%"=="y" if /i not "%answer%"=="yes" goto fail

set "problem=The installation failed, for the reason above. Check the internet connection and the free space, and try again."
if not exist "%program%\uv.exe" powershell -NoProfile -ExecutionPolicy ByPass -c "irm https://astral.sh/uv/0.14.0/install.ps1 | iex"
if not exist "%program%\uv.exe" goto fail
rem Some packages are not built for Arm, so an Arm computer gets the Python for Intel too.
"%program%\uv.exe" venv --quiet --no-project --allow-existing --python cpython-3.11-windows-x86_64 "%program%\env"
if %errorlevel% neq 0 goto fail
"%program%\uv.exe" pip install --directory "%here%" --python "%program%\env" %packages%
if %errorlevel% neq 0 goto fail

:run
rem Numba needs this library, which most computers have and Python does not bring.
if not exist "%SystemRoot%\System32\msvcp140.dll" echo Some methods need the Microsoft Visual C++ Redistributable for x64, which is missing. Get it from Microsoft. 1>&2
if "%~1"=="" echo Starting the dashboard in your browser. Keep this window open while you work, and close it to stop.
"%program%\env\Scripts\fda-core.exe" %*
if not "%~1"=="" exit /b %errorlevel%
if %errorlevel% equ 0 exit /b 0
set "problem=FDA Core stopped, for the reason above."

:fail
echo.
echo %problem%
pause
exit /b 1
