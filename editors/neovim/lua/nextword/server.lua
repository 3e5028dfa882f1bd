-- Which program to run: the configured one, else one on PATH, else the private install.
local install = require("nextword.install")

local M = {}

---@type string? why the last install failed
M.failure = nil

---@return string[] command without arguments; the private program may not exist yet
---@return "cmd"|"PATH"|"private" origin
function M.get_command()
  local configured = vim.lsp.config.nextword.cmd
  if type(configured) == "table" then
    return vim.tbl_filter(function(part)
      return part ~= "--stdio"
    end, configured), "cmd"
  end
  local on_path = vim.fn.exepath("nextword-lsp")
  if on_path ~= "" then
    return { on_path }, "PATH"
  end
  return { install.get_program("nextword-lsp") }, "private"
end

---@param dispatchers vim.lsp.rpc.Dispatchers
---@param config? vim.lsp.ClientConfig
function M.spawn(dispatchers, config)
  local command = vim.list_extend(M.get_command(), { "--stdio" })
  return vim.lsp.rpc.start(command, dispatchers, config and { cwd = config.cmd_cwd, env = config.cmd_env })
end

---@type fun()[]? the callbacks that wait for the private install, which is checked once a session
local pending_callbacks
local is_checked = false

--- Install or update the private server, then the neural model if the writer's choice is still pending.
---@param options string[] for bootstrap.py
---@param on_done fun()
function M.install(options, on_done)
  local is_new = #options > 0 or vim.fn.executable(install.get_program("nextword-lsp")) == 0
  if is_new then
    vim.notify("nextword: installing the server in the background")
  end
  install.run_bootstrap(options, function(failure)
    M.failure, is_checked = failure, true
    if failure then
      vim.notify(("nextword: %s Run :Nextword install to retry."):format(failure), vim.log.levels.WARN)
    elseif is_new then
      vim.notify("nextword: the server is installed")
      require("nextword.neural").install_pending()
    end
    on_done()
  end)
  if is_new and install.process then
    vim.schedule(require("nextword.neural").prompt_for_model)
  end
end

--- Call back once there is a server to start, installing it first if need be; never, if there is none.
---@param callback fun()
function M.when_ready(callback)
  local function call_if_runnable()
    -- After a failed update, such as one made offline, the old environment is the best there is.
    if vim.fn.executable(M.get_command()[1] or "") == 1 and vim.lsp.is_enabled("nextword") then
      callback()
    end
  end
  if is_checked or select(2, M.get_command()) ~= "private" then
    call_if_runnable()
  elseif pending_callbacks then
    table.insert(pending_callbacks, call_if_runnable)
  else
    pending_callbacks = { call_if_runnable }
    M.install({}, function()
      for _, pending_callback in ipairs(pending_callbacks) do
        pending_callback()
      end
    end)
  end
end

return M
