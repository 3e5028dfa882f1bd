-- :checkhealth nextword
local install = require("nextword.install")
local list = require("nextword.list")
local server = require("nextword.server")

local M = {}

local health = vim.health
local ORIGINS = { cmd = "from the cmd option", PATH = "found on PATH", private = "private install" }
local DOCTOR_TIMEOUT_MS = 60000

local function check_plugin()
  health.start("Plugin")
  if list.automatic == nil then
    return health.warn("setup() has not run", 'Call require("nextword").setup() in your configuration')
  end
  if vim.lsp.is_enabled("nextword") then
    health.ok("Prediction is on in: " .. table.concat(vim.lsp.config.nextword.filetypes, ", "))
  else
    health.warn("Prediction is off", "Run :Nextword toggle")
  end
  local completion_plugin = list.automatic == "auto" and list.find_completion_plugin()
  health.info(
    "List: "
      .. (
        completion_plugin and "left to " .. completion_plugin
        or list.automatic and "opens as you type"
        or "on request"
      )
  )
  health.info("Ghost text: " .. (require("nextword.ghost").automatic and "on" or "off"))
  health.info("Numbered mode: " .. (require("nextword.strip").is_enabled and "on" or "off"))
  for _, client in ipairs(vim.lsp.get_clients({ name = "nextword" })) do
    health.info("Running for " .. (client.root_dir or "files outside any project"))
  end
end

local function check_server()
  health.start("Server")
  local command, origin = server.get_command()
  if install.process then
    return health.info("An install is under way")
  elseif server.failure then
    health.error(server.failure, "Run :Nextword install to try again")
  end
  if vim.fn.executable(command[1] or "") == 0 then
    if origin ~= "private" then
      health.error(("Cannot run %s"):format(command[1]), "Correct the cmd option, or leave it out")
    elseif not server.failure then
      health.warn("The server is not installed yet", "Open a prose file, or run :Nextword install")
    end
    return
  end
  health.ok(("%s (%s)"):format(table.concat(command, " "), ORIGINS[origin]))
  local settings = vim.json.encode(vim.tbl_get(vim.lsp.config.nextword, "settings", "nextword") or {})
  local client = vim.lsp.get_clients({ name = "nextword" })[1]
  vim.list_extend(command, { "doctor", "--settings", settings })
  local started, process = pcall(vim.system, command, { text = true, cwd = client and client.root_dir })
  local result = started and process:wait(DOCTOR_TIMEOUT_MS) or { code = 1, stdout = tostring(process) }
  local report = vim.trim((result.stdout or "") .. (result.stderr or ""))
  if result.code == 0 then
    health.ok(report)
  else
    health.error(report, origin == "private" and "Run :Nextword install to rebuild the environment" or nil)
  end
  health.info(("Neural model: %s. See :help nextword-neural"):format(require("nextword.neural").status.state))
end

function M.check()
  check_plugin()
  check_server()
end

return M
