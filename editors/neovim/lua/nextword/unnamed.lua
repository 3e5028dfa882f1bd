-- Neovim gives every unnamed buffer the same URI, so a server would mix their edits into one document.
-- Only one is attached at a time: the one the writer was last in.
local server = require("nextword.server")

local M = {}

local function is_unnamed(buf)
  return vim.api.nvim_buf_get_name(buf) == ""
end

local function should_attach(buf)
  return vim.lsp.is_enabled("nextword")
    and vim.bo[buf].buftype == ""
    and vim.b[buf].nextword ~= false
    and vim.list_contains(vim.lsp.config.nextword.filetypes, vim.bo[buf].filetype)
end

---@param should_detach fun(buf: integer): boolean
local function detach(should_detach)
  for _, client in ipairs(vim.lsp.get_clients({ name = "nextword" })) do
    for _, buf in ipairs(vim.tbl_keys(client.attached_buffers)) do
      if should_detach(buf) then
        vim.lsp.buf_detach_client(buf, client.id)
      end
    end
  end
end

local function attach_current()
  local buf = vim.api.nvim_get_current_buf()
  if not (is_unnamed(buf) and should_attach(buf)) then
    return
  end
  local config = vim.deepcopy(vim.lsp.config.nextword)
  config.root_dir = nil
  local id = vim.lsp.start(config, { attach = false })
  local client = id and vim.lsp.get_client_by_id(id)
  -- A client that is still starting cannot be detached from, so it gets no buffer until it is ready.
  local function attach_once_ready()
    if not client or client:is_stopped() or vim.api.nvim_get_current_buf() ~= buf then
      return
    elseif not client.initialized then
      return vim.defer_fn(attach_once_ready, 100)
    end
    detach(function(other)
      return other ~= buf and is_unnamed(other)
    end)
    vim.lsp.buf_attach_client(buf, client.id)
  end
  attach_once_ready()
end

--- Attach the current buffer if it is unnamed prose.
function M.attach()
  -- Scheduled, because FileType makes a hidden buffer the current one while its handlers run.
  vim.schedule(function()
    if is_unnamed(0) and should_attach(0) then
      server.when_ready(attach_current)
    end
  end)
end

---@param group integer
function M.setup(group)
  vim.api.nvim_create_autocmd({ "BufEnter", "FileType" }, { group = group, callback = M.attach })
  -- Once a buffer is given a name, Neovim would send its edits under a URI that it never opened.
  -- :file announces that with BufFilePre and BufFilePost, a first :write with BufWipeout and BufNew.
  vim.api.nvim_create_autocmd({ "BufFilePre", "BufWipeout" }, {
    group = group,
    callback = function(event)
      detach(function(buf)
        return buf == event.buf
      end)
    end,
  })
  vim.api.nvim_create_autocmd({ "BufFilePost", "BufNew" }, {
    group = group,
    callback = function(event)
      if should_attach(event.buf) then
        require("nextword.client").enable(true)
      end
    end,
  })
end

return M
