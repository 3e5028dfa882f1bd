-- The neural model: the one question about it, and adding and removing it.
local clients = require("nextword.client")
local install = require("nextword.install")
local server = require("nextword.server")

local M = {}

local CHOICES = {
  { label = "The neural model (recommended): a 270 MB download", model = "HuggingFaceTB/SmolLM2-135M" },
  { label = "A larger one, for a fast machine: 730 MB", model = "HuggingFaceTB/SmolLM2-360M" },
  { label = "No model download" },
}
-- Exists once the question was asked, and holds the chosen model until that is installed.
local state_file = vim.fs.joinpath(install.directory, "asked")

---@type { state: "off"|"loading"|"ready"|"failed", detail: string } what the server said last
M.status = { state = "off", detail = "" }

---@return string? model
local function read_pending()
  return vim.uv.fs_stat(state_file) and vim.fn.readfile(state_file)[1] or nil
end

---@param model? string
local function write_pending(model)
  vim.fn.mkdir(install.directory, "p")
  vim.fn.writefile({ model }, state_file)
end

---@param action "install"|"remove"
---@param model? string
function M.run_action(action, model)
  local function on_done(failure, last_line)
    local outcome = failure and ("failed: %s Run :Nextword neural %s to retry."):format(failure, action)
    local level = failure and vim.log.levels.WARN
    vim.notify(("nextword: neural %s %s"):format(action, outcome or "is done"), level)
    if not failure and last_line:find(CHOICES[2].model, 1, true) then
      vim.notify(("nextword: %s Run :Nextword neural install %s"):format(last_line, CHOICES[2].model))
    end
    if not failure or action == "remove" then
      write_pending(nil)
      clients.restart()
    end
  end
  vim.notify(("nextword: neural %s is running; :Nextword cancel stops it"):format(action))
  if action == "remove" then
    -- Windows cannot delete a model that the server has open.
    for _, client in ipairs(vim.lsp.get_clients({ name = "nextword" })) do
      client:stop()
    end
  else
    model = model or read_pending() or CHOICES[1].model
    model = vim.fn.isdirectory(model) == 1 and vim.fs.abspath(model) or model
    write_pending(model)
  end
  local command, origin = server.get_command()
  if origin == "private" and action == "install" then
    install.run_bootstrap({ "--model", model }, on_done)
  else
    install.run_with_progress(vim.list_extend(command, { "neural", action, model }), on_done)
  end
end

function M.install_pending()
  if read_pending() and not install.process and not server.failure then
    M.run_action("install")
  end
end

--- Ask which model to download, once ever, and only of a writer who has a screen and has not said no.
function M.prompt_for_model()
  local is_refused = vim.tbl_get(vim.lsp.config.nextword, "settings", "nextword", "neural") == false
  if is_refused or #vim.api.nvim_list_uis() == 0 or vim.uv.fs_stat(state_file) then
    return
  end
  write_pending(nil)
  vim.ui.select(CHOICES, {
    prompt = "Nextword guesses much better with a neural model, which runs on this machine. Download:",
    format_item = function(choice)
      return choice.label
    end,
  }, function(choice)
    write_pending(choice and choice.model)
    M.install_pending()
  end)
end

--- The handler for nextword/neuralStatus.
function M.on_status(_, status)
  M.status = status
  if status.state == "off" and status.detail ~= "" then
    -- At a pause in Normal mode, where the question swallows no typing.
    local callback = vim.schedule_wrap(M.prompt_for_model)
    vim.api.nvim_create_autocmd("CursorHold", { once = true, callback = callback })
  end
end

return M
