# Runs each case in a runspace of its own and a fresh copy of the tree, since starting pwsh takes half a second.
param([string]$Cases, [string]$Results, [string]$Start)

$top = $env:SANDBOX
& /bin/cp -a "$top/w" "$top/pristine"
$runs = foreach ($case in [IO.File]::ReadAllText($Cases) | ConvertFrom-Json) {
    [Environment]::CurrentDirectory = $top
    & /bin/sh -c 'cd "$SANDBOX" && rm -rf w && cp -a pristine w && : >ran'
    [Environment]::CurrentDirectory = $Start
    $env:FAILING = $case.failing
    $env:CHOSEN = $null
    $shell = [powershell]::Create()
    $shell.Runspace.SessionStateProxy.Path.SetLocation($Start) | Out-Null
    try { $shell.AddScript($case.command).Invoke() | Out-Null; $stopped = $false } catch { $stopped = $true }
    @{
        end = $shell.Runspace.SessionStateProxy.Path.CurrentLocation.Path
        ran = [IO.File]::ReadAllText("$top/ran")
        complained = $stopped -or $shell.Streams.Error.Count -gt 0
    }
    $shell.Dispose()
}
[IO.File]::WriteAllText($Results, (ConvertTo-Json @($runs)))
