@echo off
rem Keep this file in ASCII: cmd reads it in the console's code page.
rem Use no parentheses: the folder's name may hold one, which would end the block.
setlocal
if not exist "%~dp0program\python.exe" goto still_zipped

"%~dp0program\python.exe" -m p2p_chicago %*
set status=%errorlevel%
rem A double-click gives no argument, and its window would close on an error, or on the doctor's report.
if "%~1"=="" pause
exit /b %status%

:still_zipped
echo Unpack the zip first: right-click it, choose "Extract All", and open chicago in the new folder.
echo.
echo Il faut d'abord extraire le zip : clic droit, "Extraire tout", puis ouvrez chicago dans le nouveau dossier.
echo.
pause
exit /b 1
